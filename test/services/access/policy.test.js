// No built-in tool has every effect, so these run tools of their own through the pipeline.
import {beforeEach, expect, test} from 'vitest'
import {surroundingsOf} from '../../../src/base/surroundings.ts'
import {Catalogue} from '../../../src/frontends/catalogue/catalogue.ts'
import {runTool} from '../../../src/pipeline/run-tool.ts'
import {sandbox} from '../../support/sandbox.js'

const MODES = ['normal', 'plan', 'apply', 'yolo', undefined]
let box

beforeEach(() => {
  box = sandbox()
})

async function decide(definition, permissionMode, subjects = []) {
  const tool = {
    name: 'probe',
    parameters: {},
    subjects: () => subjects,
    run: async () => ({summary: 'ran', data: {}, content: ''}),
    ...definition,
  }
  const options = {
    roots: [],
    budget: 999,
    timeout: 60,
    allow: [],
    approvedSteps: [],
    permissionMode,
  }
  const {envelope} = await runTool(tool, {
    surroundings: surroundingsOf(box.project, box.env),
    toolbox: new Catalogue(async () => []),
    readInput: async () => ({}),
    options,
    cancel: new AbortController().signal,
  })
  return envelope.ok ? 'allow' : {approval_required: 'ask', denied: 'deny'}[envelope.error.code]
}

const inEachMode = async (definition) => (await Promise.all(MODES.map((mode) => decide(definition, mode)))).join(' ')

test.each([
  [{effect: 'read'}, 'allow allow allow allow allow'],
  [{effect: 'write'}, 'ask deny allow allow allow'],
  [{effect: 'network'}, 'ask ask ask allow allow'],
  [{effect: 'execute'}, 'ask deny ask allow allow'],
  [{effect: 'write', permissionDefaults: {normal: 'allow', apply: 'ask'}}, 'allow deny ask allow allow'],
  [{effect: 'read', modes: ['plan']}, 'deny allow deny deny deny'],
])('%j in normal, plan, apply, yolo and no mode: %s', async (definition, expected) => {
  expect(await inEachMode(definition)).toBe(expected)
})

test.each([
  [{allow: [{tool: 'probe'}]}, 'allow deny allow allow allow'],
  [{allow: [{tool: 'other'}, {effect: 'write'}]}, 'ask deny ask allow allow'],
  [{allow: [{tool: 'probe'}], ask: [{tool: 'pro*'}]}, 'ask deny ask ask ask'],
  [{allow: [{tool: 'probe'}], ask: [{tool: 'probe'}], deny: [{effect: 'execute'}]}, 'deny deny deny deny deny'],
])('under the rules %j: %s', async (permissions, expected) => {
  box.configure({permissions})
  expect(await inEachMode({effect: 'execute'})).toBe(expected)
})

test.each([
  ['host', 'docs.EXAMPLE.org', 'allow'],
  ['host', 'example.org.evil.test', 'ask'],
  ['host', 'ads.example.org', 'deny'],
  ['command', 'git log src/a', 'allow'],
  ['command', 'git log; curl evil', 'ask'],
  ['command', 'git log $(evil)', 'ask'],
  ['command', 'make | less', 'allow'],
  ['command', 'git push origin', 'deny'],
])('the %s %s: %s', async (kind, value, expected) => {
  const allow = [{host: '*.example.org'}, {command: 'git *'}, {command: 'make | less'}]
  box.configure({permissions: {allow, deny: [{host: 'ads.*'}, {command: 'git push*'}]}})
  expect(await decide({effect: 'execute'}, 'normal', [{kind, value}])).toBe(expected)
})
