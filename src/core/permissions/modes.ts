export const MODES = ['normal', 'plan', 'apply', 'yolo'] as const

export const EFFECTS = ['read', 'network', 'write', 'execute'] as const

export type Mode = (typeof MODES)[number]

export type Effect = (typeof EFFECTS)[number]

export type Decision = 'allow' | 'ask' | 'deny'

export const DEFAULT_DECISIONS: Record<Effect, Record<Mode, Decision>> = {
  read: {normal: 'allow', plan: 'allow', apply: 'allow', yolo: 'allow'},
  write: {normal: 'ask', plan: 'deny', apply: 'allow', yolo: 'allow'},
  network: {normal: 'ask', plan: 'ask', apply: 'ask', yolo: 'allow'},
  execute: {normal: 'ask', plan: 'deny', apply: 'ask', yolo: 'allow'},
}
