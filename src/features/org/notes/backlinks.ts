// Which links of an entry lead to a `LinkTarget`, by any of its names.
import {dirname} from 'node:path'
import type {OrgPlaces} from '../../../services/emacs/org-shapes.ts'
import {normalizeName} from '../anchors.ts'
import {linesOf, type OrgEntry} from '../entries.ts'
import {addressOf, findLinks, findLiveLinks, type LinkAddress, type OrgLink} from '../links.ts'
import type {FileSettings} from '../settings.ts'
import type {NoteFile} from './files.ts'
import type {LinkPaths} from './link-paths.ts'
import type {LinkTarget} from './target.ts'

export interface Backlink {
  line: number
  written: string
}

export class Backlinks {
  constructor(
    readonly target: LinkTarget,
    private readonly userAbbreviations: OrgPlaces['linkAbbreviations'],
    private readonly paths: LinkPaths,
  ) {}

  /** A function that finds them in each entry of this file. Undefined if its text plainly has none. */
  inFile(holder: NoteFile, text: string, settings: FileSettings): ((entry: OrgEntry) => Backlink[]) | undefined {
    const abbreviations = new Map([
      ...this.userAbbreviations.map(({name, template}) => [name, template] as const),
      ...abbreviationsIn(settings),
    ])
    const folders = [...new Set([holder.spelt, holder.real].map(dirname))]
    const wanted = this.target.file?.real
    const isTargetFile = (path: string): boolean =>
      path === '' ? holder.real === wanted : folders.some((folder) => this.paths.resolve(path, folder) === wanted)
    const isBacklink = (link: OrgLink): boolean => this.#isReachedBy(addressOf(link, abbreviations), isTargetFile)
    // Telling links from what only looks like one costs more, and few entries need it.
    const mayHaveOne = (part: string): boolean => findLinks(part).some(isBacklink)
    if (!mayHaveOne(text)) return undefined
    return (entry) => {
      if (!mayHaveOne(entry.body) && !mayHaveOne(entry.heading)) return []
      return findLiveLinks(linesOf(entry))
        .filter(({link}) => isBacklink(link))
        .map(({link, lineIndex}) => ({line: entry.line + lineIndex, written: link.written}))
    }
  }

  #isReachedBy(address: LinkAddress, isTargetFile: (path: string) => boolean): boolean {
    if (address.kind === 'other') return false
    const {anchors, heading, strayId} = this.target
    const {search} = address
    switch (address.kind) {
      case 'id': {
        if (strayId !== undefined) return normalizeName(address.id) === normalizeName(strayId)
        const [owner] = anchors.lookUp('id', address.id)
        return owner !== undefined && (!heading || heading === (search ? anchors.follow(search, owner) : owner))
      }
      case 'file':
        if (!isTargetFile(address.path)) return false
        return !heading || heading === (/^\d+$/.test(search) ? anchors.atLine(Number(search)) : anchors.follow(search))
      case 'internal': {
        const reached = isTargetFile('') ? anchors.follow(search) : undefined
        return reached !== undefined && (!heading || heading === reached)
      }
    }
  }
}

/** `#+LINK: name template`. A name with a space is in quotes. */
const abbreviationsIn = (settings: FileSettings): (readonly [string, string])[] =>
  (settings.get('LINK') ?? []).flatMap((value) => {
    const [, quoted, name = quoted, template] = /^(?:"([^"]+)"|(\S+))[ \t]+(.+)/.exec(value) ?? []
    return name && template ? [[name, template] as const] : []
  })
