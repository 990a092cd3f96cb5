// The user trusts a repository's own hooks and filters once. What a tool can edit is trusted only with its present content.
import {isAbsolute} from 'node:path'
import type {Folders} from '../../../base/folders.ts'
import {clip, indented, inline, listSome, quoteForShell} from '../../../base/wording.ts'
import {type Grant, hasGrant, storeGrant} from '../../../services/access/grants.ts'
import {isSecretText} from '../../../services/access/secret-text.ts'
import {digestOf} from '../../../services/changes/steps.ts'
import type {Repository} from '../repository.ts'
import type {WriteContext} from './context.ts'
import {findOwnCode, type OwnCode} from './own-code.ts'
import type {TreeChange} from './tree-changes.ts'

const MAX_SHOWN_LENGTH = 8000

interface TrustNeeded {
  /** No hook will run, and no other program. */
  onlyFilters?: boolean
  /** What will be checked out before the last hook runs. */
  incoming?: TreeChange[]
}

const grantFor = ({name, content, isEditable}: OwnCode, {layout: {top}}: Repository): Grant =>
  isEditable ? {repository: top, name, digest: digestOf(content)} : {repository: top}

export const areFiltersTrusted = async (repository: Repository, folders: Folders): Promise<boolean> =>
  (await findOwnCode(repository, {onlyFilters: true})).every((code) => hasGrant(grantFor(code, repository), folders))

/** Throws unless all that git may run is trusted. Only a yes from the user is remembered, not a mode that asks nothing. */
export async function requireTrust(
  repository: Repository,
  {onlyFilters, incoming = []}: TrustNeeded,
  {confirmStep, folders}: Pick<WriteContext, 'confirmStep' | 'folders'>,
): Promise<void> {
  const {top} = repository.layout
  if (onlyFilters && (await areFiltersTrusted(repository, folders))) return

  // The answer holds for all of it, so the question shows all of it.
  const present = await findOwnCode(repository, {})
  const later = incoming.length > 0 ? await findOwnCode(repository, {incoming}) : []
  const isNew = ({name, content}: OwnCode): boolean =>
    !present.some((code) => code.name === name && code.content.equals(content))
  const untrusted = [...present, ...later.filter(isNew)].filter(
    (code) => !hasGrant(grantFor(code, repository), folders),
  )
  if (untrusted.length === 0) return

  // A step is approved by its title, which must therefore stand for the content.
  const fingerprint = digestOf(Buffer.from(untrusted.map(({name, content}) => name + digestOf(content)).join()))
  const names = listSome([...new Set(untrusted.map((code) => nameOf(code, repository)))])
  const wasAsked = await confirmStep({
    title: `run the hooks and filters of the repository at ${inline(top)} (${fingerprint.slice(0, 12)})`,
    caution: hasGrant({repository: top}, folders)
      ? `what they run has changed since you trusted it: ${names}`
      : "they run the project's own code with all of your rights",
    preview:
      'If you allow this, they run from now on without asking, and so does all that they start, such as tests.\n' +
      'You are asked again when one of these changes outside the git folder.\n' +
      untrusted.map((code) => showCode(code, isNew(code), repository)).join(''),
    remedy: `The user can read them (${names}), and then trust them by making the same call once with --yes in ${quoteForShell(top)}`,
    runsCodeIn: top,
  })
  if (!wasAsked) return
  for (const grant of [{repository: top}, ...untrusted.map((code) => grantFor(code, repository))])
    storeGrant(grant, folders)
}

const nameOf = ({name}: OwnCode, {context}: Repository): string =>
  inline(isAbsolute(name) ? context.boundary.show(name) : name)

function showCode(code: OwnCode, isIncoming: boolean, repository: Repository): string {
  const {name, content} = code
  const {boundary} = repository.context
  const heading = `\n${nameOf(code, repository)}${isIncoming ? ', as it would be checked out' : ''}:`
  if (content.includes(0)) return `${heading} a binary file\n`
  const text = content.toString()
  if (isAbsolute(name)) {
    if (!boundary.contains(name)) return `${heading} outside the roots\n`
    if (boundary.secrets.mayHave(name) || isSecretText(text, name, boundary)) return `${heading} a secret\n`
  }
  const rest = text.length > MAX_SHOWN_LENGTH ? 'The rest of it is not shown.\n' : ''
  return `${heading}\n${indented(clip(text, MAX_SHOWN_LENGTH))}${rest}`
}
