import {expect, test} from 'vitest'
import {describeEachTool, projectFor} from './support.js'

describeEachTool(({command, tool, ifItRuns}) => {
  const firstExample = [command.id, ...tool.examples[0].argv]

  if (!('plan' in tool)) {
    ifItRuns('goes ahead in plan mode only if it reads, and changes nothing before it is approved', async () => {
      const box = await projectFor(tool)
      const before = box.snapshot()
      const run = (mode, ...flags) =>
        box.invoke([...firstExample, ...(tool.modes ? [] : ['--permission-mode', mode]), ...flags])
      const isDenied = ['write', 'execute'].includes(tool.effect) && !tool.permissionDefaults?.plan
      if (isDenied) expect((await run('plan', '--yes')).error.code).toBe('denied')
      const mode = isDenied ? 'normal' : 'plan'
      const {error} = await run(mode)
      const isFree = tool.effect === 'read' || tool.permissionDefaults?.[mode] === 'allow'
      expect(error?.code).toBe(isFree ? undefined : 'approval_required')
      expect(box.snapshot()).toEqual(before)
      if (error) expect((await run(mode, '--approve', error.details.token)).ok).toBe(true)
    })
    return
  }

  test('writes only once approved, exactly as previewed, and can be undone', async () => {
    const box = await projectFor(tool)
    const state = async () => ({files: box.snapshot(), buffers: await box.buffers?.()})
    const before = await state()
    const run = (mode, ...flags) => box.invoke([...firstExample, '--permission-mode', mode, ...flags])
    const dry = await run('plan', '--dry-run')
    expect(dry).toMatchObject({
      summary: expect.stringContaining('nothing written'),
      data: {written: false, change_id: null},
    })
    expect((await run('plan', '--yes')).error.code).toBe('denied')
    const wary = tool.permissionDefaults?.normal === 'allow' ? 'apply' : 'normal'
    const {code, details} = (await run(wary)).error
    expect([code, details.preview]).toEqual(['approval_required', dry.data.diff])
    expect((await run(wary, '--approve', 'forged')).error.code).toBe('conflict')
    expect(await state()).toEqual(before)

    const {data, summary, next} = await run(wary, '--approve', details.token)
    expect([data.written, data.diff, next]).toEqual([true, details.preview, null])
    expect(summary).toContain(`written as change ${data.change_id}`)
    expect(await state()).not.toEqual(before)
    await box.data('undo_change', {id: data.change_id})
    expect(await state()).toEqual(before)
  })
})
