import type {Answer, Pageable} from '../../../base/answer.ts'
import type {StepToConfirm} from '../../../services/access/policy.ts'
import type {Subject} from '../../../services/access/rules.ts'
import type {ChangeContext} from '../../../services/changes/context.ts'

/** What a write to a repository needs of a call. */
export interface WriteContext extends ChangeContext {
  confirmStep(step: StepToConfirm): Promise<boolean>
}

/** A write that has passed its checks, for the pipeline to have permitted. */
export interface PreparedWrite {
  title: string
  preview: string
  subjects: Subject[]
  substance: unknown
  effect?: 'read'
  run(): Promise<Answer | Pageable>
}
