// Diagnostics of Emacs Lisp, from the byte compiler. `planCompilation` (plan.ts) finds the files, the user's Emacs and a
// safe way to run it, since compiling runs macros. `compileFiles` (compile.ts) gives each file an `IsolatedEmacs` of its
// own, and problems.ts turns what that reports into the problems of an answer.
import type {Bridge} from '../../services/emacs/bridge.ts'
import type {CodeContext} from '../code/context.ts'
import type {ShellContext} from '../shell/context.ts'

/** What compiling needs of a call. Each function takes the part that it uses. */
export interface CompileContext extends ShellContext, Pick<CodeContext, 'confirmStep'> {
  bridge: Bridge
}
