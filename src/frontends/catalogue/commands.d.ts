// The build makes this module from the files in src/commands (tools) and src/cli/commands (utilities).
declare module 'gtools:commands' {
  type Loaders = Map<
    string,
    () => Promise<{default: typeof import('../../pipeline/command/tool-command.ts').ToolCommand}>
  >
  export const tools: Loaders
  export const utilities: Loaders
}
