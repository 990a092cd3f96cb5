// A server's settings, which are nested objects of any shape.
import {isObject} from '../../../base/json.ts'

/** The value at a dotted path, or null. */
export const settingAt = (settings: unknown, section = ''): unknown =>
  section
    .split('.')
    .filter(Boolean)
    .reduce((value, key) => (isObject(value) ? value[key] : undefined), settings) ?? null

/** Lays the user's settings over the defaults, key by key at each depth. */
export function overlaySettings(defaults: Record<string, unknown>, own: unknown): Record<string, unknown> {
  const laid = Object.entries(isObject(own) ? own : {}).map(([key, value]) => {
    const below = defaults[key]
    return [key, isObject(below) && isObject(value) ? overlaySettings(below, value) : value]
  })
  return {...defaults, ...Object.fromEntries(laid)}
}
