import type {Deadline} from '../../base/deadline.ts'
import type {Surroundings} from '../../base/surroundings.ts'
import type {StepToConfirm} from '../../services/access/policy.ts'
import type {Config} from '../../services/config/config-schema.ts'
import type {EditContext} from '../../services/text/document.ts'

/** What the code tools need of a call. Each function takes the part that it uses. */
export interface CodeContext
  extends EditContext,
    Pick<Surroundings, 'env' | 'folders'>,
    Pick<Deadline, 'signal' | 'softDeadline'> {
  budget: number
  config: Config
  confirmStep(step: StepToConfirm): Promise<boolean>
}
