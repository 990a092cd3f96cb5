// What the operations on the user's Org notes take and give.
import type {BabelSettings} from './shapes.ts'

/** Where the user keeps notes, and how they are marked. All paths are absolute, and none has been admitted. */
export interface OrgPlaces {
  /** `org-directory`, which may not exist. */
  directory: string | null
  /** The files of a folder in `org-agenda-files` stand in its place. One that is named may not exist. */
  agendaFiles: string[]
  /** Those on other hosts are left out. */
  remoteAgendaFileCount: number
  /** Each as the value of a `#+TODO:` line. */
  todoSequences: string[]
  /** A member in braces is a regular expression of Emacs. */
  tagGroups: {tag: string; members: string[]}[]
  /** Those of `org-link-abbrev-alist` that are text. */
  linkAbbreviations: {name: string; template: string}[]
}

export type OrgWork = 'agenda' | 'update'

/** What makes a batch Emacs the user's Org. */
export interface OrgSettings extends Pick<BabelSettings, 'executable' | 'loadPath' | 'environment' | 'options'> {
  places: OrgPlaces
  /** The optional parts of Org that are in use, such as habits. */
  libraries: string[]
  /** The options that bear on the work and hold functions of the user's, which a batch Emacs lacks. */
  ownFunctions: string[]
  /** The options that each open file has for itself, as from `.dir-locals.el` or a hook. Printed as Lisp. */
  openFiles: {real: string; options: string}[]
}

/** A file as a batch Emacs gets it. */
export interface SentFile {
  /** Absolute, as Org knows it. */
  name: string
  /** Null if it may not be read. */
  real: string | null
  /** Null if it cannot be read, or does not exist. */
  text: string | null
  /** As in `openFiles`. */
  options?: string
}

export interface OrgFiles extends Pick<OrgSettings, 'options'>, Partial<Pick<OrgSettings, 'loadPath'>> {
  files: SentFile[]
}

/** `wanted` has the names of the files that Org could not do without, such as an archive. */
export type OrgOutcome<Value> = {value: Value} | {wanted: string[]}

export interface EntrySummary {
  line: number
  title: string
  todo: string | null
  priority: string | null
  /** With those that it inherits. */
  tags: string[]
}

export interface AgendaQuery {
  agendaFiles: string[]
  /** The diary file counts too, if the user's agenda includes it. */
  withDiary: boolean
  from?: string
  to?: string
  tags: string[]
}

export interface Agenda {
  today: string
  from: string
  to: string
  items: AgendaLine[]
  /** A gap without a line is the whole file. */
  gaps: {file: string | null; line: number | null; reason: string}[]
}

/** A line of Org's agenda. A holiday has neither file nor line. */
export interface AgendaLine extends Omit<EntrySummary, 'line'> {
  day: string
  /** Org's word for it, such as `past-scheduled` or `block`. */
  type: string
  file: string | null
  line: number | null
  category: string | null
  time: string | null
  /** The day of its timestamp. */
  plannedDay: string | null
  /** What Org puts before the title. For a range it is the day and the length, as 2/5. */
  leader: string | null
  repeater: string | null
  isHabit: boolean
  isBlocked: boolean
}

export interface OrgDate {
  /** As 2027-01-04. */
  day: string
  /** As 09:30 or 09:30-11:00. */
  time?: string
  /** As +1w, ++1m, or a habit's .+2d/4d. */
  repeater?: string
  /** How early a deadline is shown, or how late a scheduled entry, as -3d. */
  warning?: string
  /** Nothing stays of the date that it replaces. */
  isExact?: true
}

/** Whatever is left out stays as it is. */
export interface EntryChanges {
  todo?: string
  scheduled?: OrgDate | 'none'
  deadline?: OrgDate | 'none'
  priority?: string
  tags?: {add: string[]; remove: string[]; keepsOthers: boolean}
  /** One without a value is removed. */
  properties?: {name: string; value?: string}[]
  archive: boolean
}

export interface EntryUpdate extends EntryChanges {
  entry: {file: string; line: number}
  /** Without a line, it goes to the top level of the file. */
  refileTo?: {file: string; line?: number}
}

export interface UpdatedEntry {
  /** A new date has kept the time, the repeater or the warning of the old one. */
  hasKeptParts?: true
  /** Each text that a file has had on the way, in order. */
  versions: {file: string; text: string}[]
  entry: EntrySummary & {file: string; parents: string[]} & Record<'scheduled' | 'deadline' | 'closed', string | null>
  hasRepeated?: true
  /** The user's settings ask for a note with the change. */
  lacksNote?: true
}
