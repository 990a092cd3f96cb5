// `cargo check`, which finds what rust-analyzer does not: unknown names, borrows, lints. The server can run it too, but
// then tells neither which files were compiled nor whether it got to the end, so its silence would prove nothing.
import {copyFileSync, existsSync, readFileSync, rmSync, statSync} from 'node:fs'
import {dirname, join, resolve} from 'node:path'
import {entryAt, isWithin, tryRealPath} from '../../../base/paths.ts'
import {settingAt} from './settings.ts'
import type {CompilerProblem, CompilerReport, RunCommand} from './spec.ts'

interface CargoSite {
  cargo: string
  /** For what cargo would otherwise write into the project. */
  folder: string
  /** The settings of rust-analyzer. */
  options: unknown
  run: RunCommand
}

interface RustcSpan {
  file_name: string
  line_start: number
  column_start: number
  is_primary: boolean
  label: string | null
  expansion: {span: RustcSpan} | null
}

interface RustcMessage {
  level: string
  message: string
  code: {code: string} | null
  spans: RustcSpan[]
}

type CargoMessage =
  | {reason: 'compiler-message'; message: RustcMessage}
  | {reason: 'compiler-artifact'; manifest_path: string; filenames: string[]; fresh: boolean}
  | {reason: 'build-finished'; success: boolean}

export async function checkWithCargo({cargo, folder, options, run}: CargoSite): Promise<CompilerReport> {
  const located = await run([cargo, 'locate-project', '--workspace', '--message-format=plain'])
  if (located.stdout === '') return {problems: [], compiled: new Set(), failure: failureIn(located.stderr)}
  const workspace = dirname(located.stdout.trim())
  const version = Number(/ 1\.(\d+)/.exec((await run([cargo, '--version'])).stdout)?.[1])
  const lock = divertLockFile(join(workspace, 'Cargo.lock'), join(folder, 'Cargo.lock'), version)
  const flags = ['--workspace', '--quiet', '--color=never', '--message-format=json-diagnostic-short', ...lock.flags]
  if (version >= 74) flags.push('--keep-going')

  const check = async (): Promise<{report: CompilerReport; staleOutputs: string[]}> =>
    readRun(await run([cargo, ...argumentsFrom(options), ...flags], lock.env), workspace)
  const {report, staleOutputs} = await check()
  if (staleOutputs.length === 0) return report
  for (const output of staleOutputs) rmSync(output, {force: true})
  return (await check()).report
}

/** Cargo goes by the time of modification, and so keeps a stale output when an older file is moved in. */
function readRun(
  {stdout, stderr}: {stdout: string; stderr: string},
  workspace: string,
): {report: CompilerReport; staleOutputs: string[]} {
  const report: CompilerReport = {problems: [], compiled: new Set(), failure: failureIn(stderr)}
  const staleOutputs: string[] = []
  for (const message of stdout.split('\n').flatMap(parseMessage)) {
    if (message.reason === 'compiler-message') report.problems.push(...problemsIn(message.message, workspace))
    if (message.reason === 'build-finished' && message.success) report.failure = undefined
    if (message.reason !== 'compiler-artifact' || !isWithin(workspace, message.manifest_path)) continue
    for (const list of message.filenames.flatMap(sourceListOf)) {
      const sources = sourcesIn(list).map((file) => tryRealPath(resolve(workspace, file)))
      for (const source of sources) report.compiled.add(source)
      const compiledAt = statSync(list).mtimeMs
      const isStale = message.fresh && sources.some((source) => (entryAt(source)?.ctimeMs ?? 0) > compiledAt)
      // A build script's output is only a link to the file that cargo looks for.
      if (isStale) staleOutputs.push(...message.filenames, list.replace(/\.d$/, ''))
    }
  }
  return {report, staleOutputs}
}

/** It checks the code that the server sees, with the command that the user has set for that. */
function argumentsFrom(options: unknown): string[] {
  const setting = (key: string): unknown => settingAt(options, `check.${key}`) ?? settingAt(options, `cargo.${key}`)
  const listAt = (path: string): string[] => [settingAt(options, path) ?? []].flat().map(String)
  const features = setting('features')
  return [
    String(setting('command') ?? 'check'),
    ...(setting('allTargets') === false ? [] : ['--all-targets']),
    ...(setting('noDefaultFeatures') === true ? ['--no-default-features'] : []),
    ...(features === 'all' ? ['--all-features'] : []),
    ...(Array.isArray(features) ? features.map((feature) => `--features=${feature}`) : []),
    ...listAt('cargo.target').map((target) => `--target=${target}`),
  ]
}

/** Has cargo work on a copy of the lock file, in the ways that rust-analyzer does. Before 1.82 there is none. */
function divertLockFile(own: string, copy: string, version: number): {flags: string[]; env: Record<string, string>} {
  rmSync(copy, {force: true})
  if (existsSync(own)) copyFileSync(own, copy)
  const unstable = {__CARGO_TEST_CHANNEL_OVERRIDE_DO_NOT_USE_THIS: 'nightly'}
  if (version >= 97) return {flags: [], env: {CARGO_RESOLVER_LOCKFILE_PATH: copy}}
  if (version >= 95) return {flags: ['-Zlockfile-path'], env: {...unstable, CARGO_RESOLVER_LOCKFILE_PATH: copy}}
  if (version >= 82) return {flags: ['-Zunstable-options', '--lockfile-path', copy], env: unstable}
  return {flags: [], env: {}}
}

const failureIn = (stderr: string): string => stderr.replace(/\s+/g, ' ').trim() || 'it gave no reason'

function parseMessage(line: string): CargoMessage[] {
  try {
    return line.startsWith('{') ? [JSON.parse(line)] : []
  } catch {
    // A procedural macro may print anything.
    return []
  }
}

function problemsIn({level, message, code, spans}: RustcMessage, workspace: string): CompilerProblem[] {
  const primary = spans.find(({is_primary}) => is_primary)
  if (!primary || !/^(error|warning)/.test(level)) return []
  // A fault within a library's macro is shown where that is called. The workspace's own paths are relative.
  let span = primary
  while (span.expansion && /^[/<]/.test(span.file_name)) span = span.expansion.span
  return [
    {
      path: tryRealPath(resolve(workspace, span.file_name)),
      line: span.line_start,
      column: span.column_start,
      severity: level === 'warning' ? 'warning' : 'error',
      message: primary.label ? `${message}: ${primary.label}` : message,
      code: code?.code ?? null,
    },
  ]
}

/** Beside each output, rustc lists the files that it has read. */
function sourceListOf(output: string): string[] {
  const list = output
    .replace(/\/lib([^/]+)\.\w+$/, '/$1.d')
    .replace(/-([0-9a-f]+)\/build-script-([^/]+)$/, '-$1/build_script_$2-$1.d')
  return list.endsWith('.d') && existsSync(list) ? [list] : []
}

/** Each is an empty rule of a makefile. */
const sourcesIn = (list: string): string[] =>
  [...readFileSync(list, 'utf8').matchAll(/^([^#\n].*):$/gm)].map(([, file = '']) => file.replaceAll('\\ ', ' '))
