import type {Answer, Pageable} from '../answer.ts'
import type {Reply} from '../envelope.ts'
import {textView} from '../text-view.ts'

/** The reply with as many items as fit. It keeps one even when that does not fit, so that each page makes progress. */
export function fitToBudget(pageable: Pageable, budget: number, toReply: (answer: Answer) => Reply): Reply {
  const withFirst = (count: number): Reply => toReply(pageable.withFirst(count))
  const fits = (reply: Reply): boolean => Buffer.byteLength(textView(reply)) <= budget

  const whole = withFirst(pageable.itemCount)
  if (pageable.itemCount <= 1 || fits(whole)) return whole
  let fitting = 1
  let tooMany = pageable.itemCount
  while (tooMany - fitting > 1) {
    const middle = (fitting + tooMany) >>> 1
    if (fits(withFirst(middle))) fitting = middle
    else tooMany = middle
  }
  return withFirst(fitting)
}
