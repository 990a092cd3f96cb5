// Info manuals are read here and not in Emacs, which would stand still for as long as it takes to unpack them.
import {readFileSync} from 'node:fs'
import {join} from 'node:path'
import {gunzipSync} from 'node:zlib'
import {tryToList} from '../../base/entries.ts'
import {addToGroup} from '../../base/groups.ts'
import {byName} from '../../base/walk.ts'

/** Of two equal entries, that of the earlier manual comes first. */
const FIRST_MANUALS = ['elisp', 'emacs', 'cl', 'org']

/** A lower rank is better. These are added for any other manual, and for an entry that is not the query itself. */
const OTHER_MANUAL_RANK = 25
const INEXACT_RANK = 50

const MAX_NODES = 9

const INFO_FILE = /^(?!dir(?:\.gz)?$)([^.]+)(?:\.info)?(?:-\d+)?(?:\.gz)?$/
const NODE_HEADER = /^File:.*?Node: *(?:\x7f([^\x7f]+)\x7f|([^,\n]+)).*\n/
const INDEX_ENTRY = /^\* (.+):[ \t]+(\S.*?)\.(?:\s+\(line +(\d+)\)|$)/gm

export interface InfoNode {
  /** As Info spells it: `(elisp) Sequence Functions`. */
  name: string
  text: string
  /** The line of the text at which an index entry points, from 0. */
  line?: number
}

/** The files of each manual, by its name. */
type InfoManuals = Map<string, string[]>

interface Candidate {
  node: InfoNode
  rank: number
}

/** The nodes that a query names, or whose index entries have all of its words. The best is first. */
export function searchManuals(allManuals: InfoManuals, query: string, words: string[]): InfoNode[] {
  const [, manual, nodeName] = /^\(([^)]+)\) *(.*)$/.exec(query.trim()) ?? []
  const manuals = [...allManuals].filter(([name]) => manual === undefined || name === manual)
  if (manual !== undefined)
    return manuals.flatMap((entry) => readNodes(...entry).get((nodeName || 'top').toLowerCase()) ?? [])

  const wanted = query.trim().toLowerCase()
  const candidates = manuals.flatMap(([name, files]) => {
    const nodes = readNodes(name, files)
    const manualRank = FIRST_MANUALS.includes(name) ? FIRST_MANUALS.indexOf(name) : OTHER_MANUAL_RANK
    return [...entriesOf(nodes)].flatMap(([entry, target, line]): Candidate | [] => {
      if (!words.every((word) => entry.includes(word))) return []
      const node = nodes.get(target)
      return node
        ? {node: {...node, line}, rank: manualRank + (entry === wanted ? 0 : INEXACT_RANK + entry.length)}
        : []
    })
  })
  candidates.sort((a, b) => a.rank - b.rank)
  // For the very name of a function, other entries with its words are of no use.
  const isSymbol = wanted.includes('-') && (candidates[0]?.rank ?? INEXACT_RANK) < INEXACT_RANK
  const nodes = candidates.filter(({rank}) => !isSymbol || rank < INEXACT_RANK).map(({node}) => node)
  return [...new Set(nodes.map(({name}) => name))]
    .slice(0, MAX_NODES)
    .flatMap((name) => nodes.find((node) => node.name === name) ?? [])
}

/** Of two manuals with the same name, Info takes the one in the earlier folder. */
export function findManuals(folders: string[]): InfoManuals {
  const manuals = new Map<string, string[]>()
  for (const folder of folders.toReversed()) {
    const own = new Map<string, string[]>()
    for (const {name: file} of tryToList(folder).sort(byName)) {
      const name = INFO_FILE.exec(file)?.[1]?.replace(/-\d+$/, '')
      if (name) addToGroup(own, name, join(folder, file))
    }
    for (const [name, files] of own) manuals.set(name, files)
  }
  return manuals
}

/** The nodes of a manual, by their names in lower case. */
function readNodes(manual: string, files: string[]): Map<string, InfoNode> {
  const nodes = new Map<string, InfoNode>()
  for (const file of files) {
    for (const part of readInfoFile(file).split('\x1f\n')) {
      const [header, quoted, plain] = NODE_HEADER.exec(part) ?? []
      const name = quoted ?? plain
      if (header && name) nodes.set(name.toLowerCase(), {name: `(${manual}) ${name}`, text: part.slice(header.length)})
    }
  }
  return nodes
}

/** Each index entry with its node, in lower case. A node's own name counts as one. */
function* entriesOf(nodes: Map<string, InfoNode>): Generator<[entry: string, node: string, line?: number]> {
  for (const [name, {text}] of nodes) {
    if (!text.includes('\0\b[index')) yield [name, name]
    else
      for (const [, entry = '', node = '', line] of text.toLowerCase().matchAll(INDEX_ENTRY))
        yield [entry.replace(/ <\d+>$/, ''), node, Math.max(0, Number(line ?? 0) - 2)]
  }
}

/** A folder on Info's path may hold anything, so what cannot be read counts as empty. */
function readInfoFile(file: string): string {
  try {
    const bytes = readFileSync(file)
    return (file.endsWith('.gz') ? gunzipSync(bytes) : bytes).toString()
  } catch {
    return ''
  }
}
