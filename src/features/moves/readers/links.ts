// The links and includes of Org, Markdown, reStructuredText, HTML and CSS.
import {addressOf, findLinks} from '../../org/links.ts'
import {inEach, type Locator, locateFile, type ReferenceReader, readerOf} from './reference.ts'

const ORG_KEYWORD = /^[ \t]*#\+(?:include|setupfile|bibliography):[ \t]*(?:"([^"\n]+)"|(\S+))/dgim

const MARKDOWN_LINK = /(?:\[[^[\]\n]{0,300})?\]\([ \t]*(?:<([^>\n]{1,1000})>|((?:[^\s()]|\([^\s()]*\)){1,1000}))/dg
const MARKDOWN_DEFINITION = /^ {0,3}\[[^\]\n]+\]:[ \t]*(?:<([^>\n]+)>|(\S+))/dgm

const RST_DIRECTIVE = /^[ \t]*\.\. (?:include|literalinclude|image|figure)::[ \t]*(\S+)/dgm

const WEB_ADDRESS = /(?:\b(?:href|src)=|@import[ \t]+)["']([^"'\n]{1,1000})["']|\burl\(["']?([^"')\n]{1,1000})/dg

/** What follows two colons is a place in the file. */
const locateInOrg: Locator = (written, holder, disk) => locateFile(written.replace(/::.*/, ''), holder, disk)

/** A link in a comment or a block of code counts too, as it is as broken as any other. */
const readOrgLinks: ReferenceReader = (text) =>
  findLinks(text).map((link) => ({
    ...link,
    locate(holder, disk) {
      const address = addressOf(link)
      if (address.kind !== 'file') return undefined
      return locateFile(address.path, holder, disk) ?? locateFile(unescapeUrl(address.path), holder, disk)
    },
  }))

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

export const orgReaders: ReferenceReader[] = [readOrgLinks, readerOf(ORG_KEYWORD, locateInOrg)]

export const markdownReaders: ReferenceReader[] = [
  readerOf(MARKDOWN_LINK, locateUrl),
  readerOf(MARKDOWN_DEFINITION, locateUrl),
  readWebAddresses,
]

export const readRst = readerOf(RST_DIRECTIVE, locateUrl)
