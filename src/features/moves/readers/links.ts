// The links and includes of Org, Markdown, reStructuredText, HTML and CSS.
import {inEach, type Locator, locateFile, type ReferenceReader, readerOf} from './reference.ts'

const ORG_BRACKET_LINK = /\[\[((?:\\.|[^[\]\\\n]){1,1000})\](?:\[[^\]]{0,1000}\])?\]/dg
const ORG_PLAIN_LINK = /<(file:[^>\n]{1,1000})>|(?<![\w[<])(file:[^\s[\]<>()"]*[^\s[\]<>()".,;:!?'=~])/dg
const ORG_KEYWORD = /^[ \t]*#\+(?:include|setupfile|bibliography):[ \t]*(?:"([^"\n]+)"|(\S+))/dgim
const ORG_FILE_TYPE = /^(?:file(?:\+\w+)?|docview):(?:\/\/(?=\/))?/

const MARKDOWN_LINK = /(?:\[[^[\]\n]{0,300})?\]\([ \t]*(?:<([^>\n]{1,1000})>|((?:[^\s()]|\([^\s()]*\)){1,1000}))/dg
const MARKDOWN_DEFINITION = /^ {0,3}\[[^\]\n]+\]:[ \t]*(?:<([^>\n]+)>|(\S+))/dgm

const RST_DIRECTIVE = /^[ \t]*\.\. (?:include|literalinclude|image|figure)::[ \t]*(\S+)/dgm

const WEB_ADDRESS = /(?:\b(?:href|src)=|@import[ \t]+)["']([^"'\n]{1,1000})["']|\burl\(["']?([^"')\n]{1,1000})/dg

/** What follows two colons is a place in the file. */
const locateInOrg: Locator = (written, holder, disk) => locateFile(written.replace(/::.*/, ''), holder, disk)

/** Without a type, only what starts as a path is a file. Anything else is a heading. */
const locateOrgLink: Locator = (written, holder, disk) => {
  if (!ORG_FILE_TYPE.test(written) && !/^(\.\.?|~)?\//.test(written)) return undefined
  const path = written.replace(ORG_FILE_TYPE, '').replace(/\\([[\]])/g, '$1')
  return locateInOrg(path, holder, disk) ?? locateInOrg(unescapeUrl(path), holder, disk)
}

/** A leading slash stands for the top of the site or of the repository. */
const locateUrl: Locator = (written, holder, disk) => {
  const path = unescapeUrl(written.replace(/[#?].*/, ''))
  if (path === '' || /^([a-z][\w+.-]*:|\/\/|\/$)/i.test(path)) return undefined
  if (!path.startsWith('/')) return locateFile(path, holder, disk)
  return disk.find([...inEach(disk.foldersAbove(holder), `.${path}`), path])
}

function unescapeUrl(path: string): string {
  try {
    return decodeURIComponent(path)
  } catch {
    return path
  }
}

export const readWebAddresses = readerOf(WEB_ADDRESS, locateUrl)

export const orgReaders: ReferenceReader[] = [
  readerOf(ORG_BRACKET_LINK, locateOrgLink),
  readerOf(ORG_PLAIN_LINK, locateOrgLink),
  readerOf(ORG_KEYWORD, locateInOrg),
]

export const markdownReaders: ReferenceReader[] = [
  readerOf(MARKDOWN_LINK, locateUrl),
  readerOf(MARKDOWN_DEFINITION, locateUrl),
  readWebAddresses,
]

export const readRst = readerOf(RST_DIRECTIVE, locateUrl)
