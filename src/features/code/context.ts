import type {Surroundings} from '../../base/surroundings.ts'
import type {StepToConfirm} from '../../services/access/policy.ts'
import type {Config} from '../../services/config/config.ts'
import type {DaemonContext} from '../../services/daemon/client.ts'
import type {EditContext} from '../../services/text/document.ts'

/** What the code tools need of a call. Each function takes the part that it uses. */
export interface CodeContext extends EditContext, DaemonContext, Surroundings {
  budget: number
  config: Config
  confirmStep(step: StepToConfirm): Promise<boolean>
}
