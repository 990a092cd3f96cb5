// What the operations on the user's Org notes take and give.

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
