// The words in which a user says what tools may do. `services/access` makes the decisions.
import type {Effect, Mode} from '../../../types/extension.d.ts'

export type {Effect, Mode}

export const MODES = ['normal', 'plan', 'apply', 'yolo'] as const satisfies Mode[]

export const EFFECTS = ['read', 'network', 'write', 'execute'] as const satisfies Effect[]

export type Decision = 'allow' | 'ask' | 'deny'

/** It covers a call when every key that it has fits. */
export interface Rule {
  tool?: string
  effect?: Effect
  path?: string
  host?: string
  command?: string
  buffer?: string
}

export type PermissionDefaults = Partial<Record<Mode, Decision>>
