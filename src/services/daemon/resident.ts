// The daemon is the one process that outlives a call. A feature that keeps something there, such as language servers,
// is a `Resident`. It declares each thing that a call can ask of it as an `Operation`, in a file that both sides
// import, and pairs that with its code in an `OperationHandler`. A call passes the same `Operation` to `callDaemon`
// (client.ts), so the parameters and the result have one type on both sides. frontends/daemon/main.ts lists the
// residents.

/** Its parameters and its result travel as JSON. */
export interface Operation<Params, Result> {
  /** Its name in JSON-RPC, such as `code/outline`. */
  method: string
  /** This is never set. It carries the types. */
  signature?: (params: Params) => Result
}

export interface OperationHandler {
  method: string
  run(params: unknown, softDeadline: AbortSignal): Promise<unknown>
}

export interface Resident {
  name: string
  handlers: OperationHandler[]
  /** The ids of the processes that it runs. `daemon-stop` waits for their end. */
  processes(): number[]
  /** Ends what has not been used for too long. The daemon calls this every second. */
  retireIdle(): void
  /** The daemon ends once every resident is empty. */
  isEmpty(): boolean
  /** Ends all that it holds, at once. This is not called if the daemon is killed. */
  end(): void
}

export const defineOperation = <Params, Result>(method: string): Operation<Params, Result> => ({method})

/**
 * `softDeadline` aborts when the caller wants an answer with what there is, and when the caller has gone away. A
 * `ToolError` that `run` throws is thrown again in the call.
 */
export const handleOperation = <Params, Result>(
  {method}: Operation<Params, Result>,
  run: (params: Params, softDeadline: AbortSignal) => Promise<NoInfer<Result>>,
): OperationHandler => ({method, run})
