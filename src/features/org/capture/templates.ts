// Capture, as the program sees it. Emacs describes each `CaptureTemplate` with its `CaptureFields`. fill.ts shares out a
// call's arguments among those, Org files the note, and journal.ts records what that has changed. This file finds the
// templates, and shows them to a model.
import {ToolError} from '../../../base/errors.ts'
import {suggest} from '../../../base/nearest.ts'
import {inline, quoteClipped} from '../../../base/wording.ts'
import type {Boundary} from '../../../services/access/boundary.ts'
import type {Bridge} from '../../../services/emacs/bridge.ts'
import type {CapturePrompt, CaptureTemplate} from '../../../services/emacs/capture-shapes.ts'
import {isWithinReach} from '../../../services/emacs/reach.ts'
import {datePartsOf, findTitlePrompt, takesTags} from './fill.ts'

export async function findTemplate(name: string, bridge: Bridge): Promise<CaptureTemplate> {
  const templates = await bridge.callEmacs('capture-templates')
  const template = templates.find(({key}) => key === name) ?? templates.find(({description}) => description === name)
  if (template) return template
  const keys = templates.map(({key}) => key)
  const hint = suggest(name, keys, 'list_capture_templates shows them.')
  throw new ToolError('not_found', `There is no capture template ${quoteClipped(name)}`, hint)
}

/** The text of a template in a file follows the roots and the secrets, as that file does. */
export const textOfTemplate = ({template, templateFile}: CaptureTemplate, boundary: Boundary): string | null =>
  templateFile && !isWithinReach(templateFile, boundary) ? '(in a file that is out of reach)' : template

export function listTemplate(template: CaptureTemplate, boundary: Boundary) {
  const {key, description, type, file, place, isImmediate, fields} = template
  const titlePrompt = fields && findTitlePrompt(fields, new Set())
  const listPrompt = (prompt: CapturePrompt) => {
    const {isInHeading: _, ...shown} = prompt
    return {...shown, takes_title: prompt === titlePrompt}
  }
  return {
    key,
    description,
    type,
    place,
    template: textOfTemplate(template, boundary),
    path: file && boundary.show(file),
    immediate_finish: isImmediate,
    prompts: fields?.prompts.map(listPrompt) ?? null,
    takes_text: fields?.takesText ?? null,
    takes_date: fields ? datePartsOf(fields).includes('day') : null,
    takes_time: fields ? datePartsOf(fields).includes('time') : null,
    takes_tags: fields ? takesTags(fields) : null,
  }
}

type ListedTemplate = ReturnType<typeof listTemplate>

export function describeTemplate(listed: ListedTemplate): string {
  const {key, description, type, path, place, template, immediate_finish, prompts} = listed
  const target = [path && inline(path), place].filter(Boolean).join(' ')
  const date = listed.takes_time ? 'date (with a time)' : 'date (no time)'
  const takes = [
    listed.takes_date && date,
    listed.takes_tags && 'tags',
    listed.takes_text === false && 'no text',
  ].filter(Boolean)
  const lines = [
    `${inline(key)}: ${description} (${type} in ${target}${immediate_finish ? ', filed at once' : ''}) ${JSON.stringify(template ?? '')}`,
    ...(takes.length > 0 ? [`takes ${takes.join(', ')}`] : []),
    ...(prompts?.map(describePrompt) ?? ['its prompts are not known beforehand']),
  ]
  return `${lines.join('\n  ')}\n`
}

function describePrompt(prompt: NonNullable<ListedTemplate['prompts']>[number]): string {
  const facts = [
    prompt.kind,
    prompt.takes_title && 'takes the title',
    prompt.kind === 'date' && 'takes the argument date',
    prompt.default && `default ${JSON.stringify(prompt.default)}`,
    prompt.choices.length > 0 && `choices ${prompt.choices.map((choice) => JSON.stringify(choice)).join(', ')}`,
  ]
  return `prompt ${JSON.stringify(prompt.name)}: ${facts.filter(Boolean).join('; ')}`
}
