// From an extension's definition to a tool like any other.

import {isAbsolute} from 'node:path'
import type {
  Arguments,
  PreflightContext,
  ToolContext,
  ToolDefinition,
  ToolResult,
} from '../../../../types/extension.d.ts'
import type {Answer, Attachment, Pageable} from '../../../base/answer.ts'
import {ToolError} from '../../../base/errors.ts'
import {isObject, toJson} from '../../../base/json.ts'
import {cutToFit} from '../../../base/paging/pieces.ts'
import type {AdmittedPath} from '../../../base/paths.ts'
import {clip, indented} from '../../../base/wording.ts'
import {attributeErrors, toHookResult} from '../../../pipeline/middleware.ts'
import type {Context, Tool} from '../../../pipeline/tool.ts'
import {pathSubject, type Subject} from '../../../services/access/rules.ts'
import {refuseIfProtected} from '../../../services/changes/preflight.ts'
import {LONG_TIMEOUT} from '../../../services/config/options.ts'
import {parametersOf} from './schema.ts'

export function toTool(definition: ToolDefinition, file: string): Tool {
  const {
    name,
    description = name,
    effect = 'execute',
    category = 'extensions',
    tags = [],
    modes,
    permissionDefaults,
  } = definition
  const parameters = parametersOf(definition.parameters)
  const pathArguments = Array.isArray(definition.paths) ? definition.paths : []
  for (const [key, {verbatim}] of Object.entries(parameters)) {
    // What a tool writes is a file's text, and stays out of the transcript.
    if (verbatim) verbatim.mayBeLogged = effect !== 'write' || key === 'path' || pathArguments.includes(key)
  }
  const misnamed = pathArguments.find(
    (key) => !['string', 'array'].includes(parameters[key]?.schema.type ?? '') || parameters[key]?.fields,
  )
  if (misnamed) throw new Error(`paths names ${misnamed}, which is no argument that holds a path`)

  return {
    ...{name, description, effect, category, tags, modes, permissionDefaults, parameters},
    timeout: effect === 'execute' ? LONG_TIMEOUT : undefined,
    examples: [],
    prepare: (given, context) =>
      attributeErrors(name, file, async () => {
        const {args, paths} = admitPaths(definition, given, context)
        const patterns = definition.approvalPatterns?.(args) ?? []
        const subjects: Subject[] = [
          ...paths.map(pathSubject),
          ...patterns.map((value): Subject => ({kind: 'command', value: String(value)})),
        ]
        for (const subject of subjects) context.refuseIfDenied(subject)
        if (effect === 'write') await refuseIfProtectedOrUnsaved(paths, context)
        const verdict = await definition.preflight?.(args, preflightContextOf(context))
        if (isObject(verdict) && verdict.isError)
          throw new ToolError('invalid_input', textOf(verdict.content), 'Mend the call as it says.')
        return {
          title: `call ${name}${patterns.length > 0 ? ` for ${clip(patterns.join(', '), 200)}` : ''}`,
          preview: indented(typeof verdict === 'string' ? verdict : toJson(args, 2)),
          subjects,
          run: () =>
            attributeErrors(name, file, async () =>
              answerOf(await definition.execute(args, toolContextOf(context)), args, definition),
            ),
        }
      }),
  }
}

function admitPaths(
  {paths: declared = []}: ToolDefinition,
  given: Arguments,
  {boundary}: Context,
): {args: Arguments; paths: AdmittedPath[]} {
  const args = Object.fromEntries(Object.entries(given).filter(([, value]) => value !== undefined))
  const paths: AdmittedPath[] = []
  const admit = (path: unknown): string => {
    const admitted = boundary.admit(String(path))
    paths.push(admitted)
    return admitted.real
  }
  if (typeof declared === 'function') {
    for (const path of [declared(args)].flat().filter(Boolean)) admit(path)
  } else {
    for (const key of declared.filter((each) => each in args)) {
      const value = args[key]
      args[key] = Array.isArray(value) ? value.map(admit) : admit(value)
    }
  }
  return {args, paths}
}

async function refuseIfProtectedOrUnsaved(paths: AdmittedPath[], {boundary, unsaved}: Context): Promise<void> {
  for (const {real} of paths) refuseIfProtected(real, boundary)
  if (paths.length > 0) await unsaved.refuseIfAny(paths.map(({real}) => real))
}

const preflightContextOf = ({signal, boundary, conversation, warn}: Context): PreflightContext => ({
  signal,
  cwd: boundary.workingDirectory,
  conversation,
  warn: (message) => warn(String(message)),
})

const toolContextOf = (context: Context): ToolContext => ({
  ...preflightContextOf(context),
  call: async (name, args = {}) => toHookResult(await context.callTool(name, args)),
  async ask(given) {
    const {question, detail, choices = []} = typeof given === 'string' ? {question: given} : given
    const answer = await context.askUser({
      question: String(question),
      detail,
      kind: 'question',
      choices: choices.map(String).map((value) => ({value, label: value})),
    })
    if (answer === null) throw new ToolError('cancelled', 'The user gave no answer', 'Do not repeat it unasked.')
    return answer
  },
})

const textOf = (value: unknown): string => (typeof value === 'string' ? value : (toJson(value) ?? ''))

function answerOf(result: ToolResult, args: Arguments, {name, summary: own}: ToolDefinition): Answer | Pageable {
  const isVerdict =
    isObject(result) &&
    'content' in result &&
    Object.keys(result).every((key) => key === 'content' || key === 'isError')
  const value = isVerdict ? result.content : result
  const text = textOf(value ?? '')
  if (isVerdict && result.isError)
    throw new ToolError('failed', text || `${name} failed`, 'Mend the call as it says, or tell the user.')

  const data = dataOf(value, text)
  const summary = typeof own === 'function' ? String(own(args, result)) : own
  const plain = `${name} is done${text === '' ? ', with no result' : ''}`
  return cutToFit(text, (shown) => ({
    summary: clip(summary || plain, 300),
    hasBareSummary: !summary,
    data: shown === text ? data : {content: shown},
    ...readDeclarations(data),
  }))
}

function dataOf(value: unknown, text: string): Record<string, unknown> {
  if (typeof value === 'string' || text === '') return {content: text}
  return isObject(value) ? JSON.parse(text) : {result: JSON.parse(text)}
}

/** An extension declares a change or images as a built-in tool shows them: with the same keys in its data. */
function readDeclarations(data: Record<string, unknown>): Pick<Answer, 'changes' | 'attachments'> {
  const {written, change_id: changeId, attachments} = data
  const id = typeof changeId === 'string' ? changeId : null
  return {
    changes: written || id !== null ? [{id}] : [],
    attachments: (Array.isArray(attachments) ? attachments : [data]).filter(isObject).flatMap(readImageDeclaration),
  }
}

function readImageDeclaration({path, media_type: mediaType}: Record<string, unknown>): Attachment[] {
  const isImage = typeof mediaType === 'string' && mediaType.startsWith('image/')
  return isImage && typeof path === 'string' && isAbsolute(path) ? [{path, mediaType}] : []
}
