// What a model must be told of the sandbox, once a command has ended. For a job, that is in a later call.

/** It is stored with a job, as JSON. */
export interface SandboxFacts {
  namesGit: boolean
  breaksGit: boolean
}

/** `output` is the end of what the command has printed. A null status says that it was stopped. */
export function explainResult(
  facts: SandboxFacts,
  {status, output}: {status: number | null; output: string},
): string[] {
  const mayHaveRunGit = facts.namesGit || (status !== 0 && /git|VCS/.test(output))
  return facts.breaksGit && mayHaveRunGit
    ? ["git may fail in this shell, as a repository's history may hold a secret. The git tools work."]
    : []
}
