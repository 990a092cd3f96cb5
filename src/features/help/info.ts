// Info manuals are read here and not in Emacs, which would stand still for as long as it takes to unpack them.
import {readdirSync, readFileSync} from 'node:fs'
import {join} from 'node:path'
import {gunzipSync} from 'node:zlib'

/** Of two equal entries, that of the earlier manual comes first. */
const FIRST_MANUALS = ['elisp', 'emacs', 'cl', 'org']

const INEXACT = 50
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

interface Candidate {
  node: InfoNode
  rank: number
}

/** The nodes that a query names, or whose index entries have all of its words. The best is first. */
export function searchManuals(folders: string[], query: string, words: string[]): InfoNode[] {
  const [, manual, nodeName] = /^\(([^)]+)\) *(.*)$/.exec(query.trim()) ?? []
  const manuals = [...manualsIn(folders)].filter(([name]) => manual === undefined || name === manual)
  if (manual !== undefined)
    return manuals.flatMap((entry) => nodesOf(...entry).get((nodeName || 'top').toLowerCase()) ?? [])

  const wanted = query.trim().toLowerCase()
  const candidates = manuals.flatMap(([name, files]) => {
    const nodes = nodesOf(name, files)
    const standing = FIRST_MANUALS.includes(name) ? FIRST_MANUALS.indexOf(name) : 25
    return [...entriesOf(nodes)].flatMap(([entry, target, line]): Candidate | [] => {
      const node = words.every((word) => entry.includes(word)) && nodes.get(target)
      return node ? {node: {...node, line}, rank: standing + (entry === wanted ? 0 : INEXACT + entry.length)} : []
    })
  })
  candidates.sort((a, b) => a.rank - b.rank)
  // For the very name of a function, other entries with its words are of no use.
  const isSymbol = wanted.includes('-') && (candidates[0]?.rank ?? INEXACT) < INEXACT
  const nodes = candidates.filter(({rank}) => !isSymbol || rank < INEXACT).map(({node}) => node)
  return [...new Set(nodes.map(({name}) => name))]
    .slice(0, MAX_NODES)
    .flatMap((name) => nodes.find((node) => node.name === name) ?? [])
}

/** Each manual's files. Of two with the same name, Info takes the one in the earlier folder. */
export function manualsIn(folders: string[]): Map<string, string[]> {
  const manuals = new Map<string, string[]>()
  for (const folder of folders.toReversed()) {
    const own = new Map<string, string[]>()
    for (const file of orNothing(() => readdirSync(folder), []).sort()) {
      const name = INFO_FILE.exec(file)?.[1]?.replace(/-\d+$/, '')
      if (name) own.set(name, [...(own.get(name) ?? []), join(folder, file)])
    }
    for (const [name, files] of own) manuals.set(name, files)
  }
  return manuals
}

/** By their names in lower case. */
function nodesOf(manual: string, files: string[]): Map<string, InfoNode> {
  const nodes = new Map<string, InfoNode>()
  for (const file of files) {
    const content = orNothing(
      () => (file.endsWith('.gz') ? gunzipSync(readFileSync(file)) : readFileSync(file)).toString(),
      '',
    )
    for (const part of content.split('\x1f\n')) {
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

/** Info's path names folders that do not exist, and a folder may hold anything. */
function orNothing<Value>(read: () => Value, nothing: Value): Value {
  try {
    return read()
  } catch {
    return nothing
  }
}
