import type {Deadline} from '../../base/deadline.ts'
import type {Surroundings} from '../../base/surroundings.ts'
import type {EditContext} from '../text/document.ts'

/** What the write path needs of a call. Each of its functions takes the part that it uses. */
export interface ChangeContext
  extends EditContext,
    Pick<Surroundings, 'conversation' | 'env' | 'folders'>,
    Pick<Deadline, 'commit' | 'compute' | 'signal' | 'softDeadline'> {
  budget: number
}
