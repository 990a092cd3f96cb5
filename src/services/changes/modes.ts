// The permission bits of files and folders, as steps hold them.

export const STICKY = 0o1000
export const SET_GROUP_ID = 0o2000
export const SET_ID = 0o6000

export const permissionsOf = ({mode}: {mode: number}): number => mode & 0o7777

/** What the owner needs in order to change a file, or what is in a folder. */
const bitsToChange = (kind: string): number => (kind === 'folder' ? 0o700 : 0o200)

export const isLocked = (kind: string, mode: number): boolean => (mode & bitsToChange(kind)) !== bitsToChange(kind)

export const unlocked = (kind: string, mode: number): number => mode | bitsToChange(kind)

/** Whether it is what one of the common umasks gives, and so not worth a word. */
export const isUsualMode = (kind: string, mode: number): boolean =>
  (mode & ~SET_GROUP_ID & ~0o020) === (kind === 'folder' ? 0o755 : 0o644)

export const showMode = (mode: number): string => mode.toString(8).padStart(3, '0')
