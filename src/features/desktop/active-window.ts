// Finds the active window in what a compositor says, and gives its place as grim takes it: `X,Y WIDTHxHEIGHT`.
import {ToolError} from '../../base/errors.ts'

interface SwayNode {
  focused: boolean
  /** Only a window has one. An empty workspace can have the focus too. */
  pid?: number
  rect: {x: number; y: number; width: number; height: number}
  nodes?: SwayNode[]
  floating_nodes?: SwayNode[]
}

export const noActiveWindow = (): ToolError =>
  new ToolError('not_found', 'No window is active', 'Use mode region or screen.')

/** From `swaymsg -t get_tree`. */
export function swayWindow(tree: string): string {
  const flatten = (node: SwayNode): SwayNode[] => [
    node,
    ...[...(node.nodes ?? []), ...(node.floating_nodes ?? [])].flatMap(flatten),
  ]
  const rect = flatten(JSON.parse(tree)).find(({focused, pid}) => focused && pid !== undefined)?.rect
  if (!rect) throw noActiveWindow()
  return `${rect.x},${rect.y} ${rect.width}x${rect.height}`
}

/** From `hyprctl -j activewindow`, which is `{}` when there is none. */
export function hyprlandWindow(answer: string): string {
  const {at, size}: {at?: number[]; size?: number[]} = answer.trimStart().startsWith('{') ? JSON.parse(answer) : {}
  if (!at || !size) throw noActiveWindow()
  return `${at.join(',')} ${size.join('x')}`
}
