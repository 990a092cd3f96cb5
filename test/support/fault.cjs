// Preloaded into gtools. At the FAULT_AT-th system call that changes the disk, the process is really killed, or that
// call fails as on a full disk (and with `full`, so does each later one that needs space). A write is left half done.
const fs = require('node:fs')

const {FAULT, FAULT_AT, FAULT_MARK} = process.env
const {writeFileSync} = fs
const NEED_SPACE = ['writeFileSync', 'mkdirSync', 'symlinkSync']
let calls = 0
let isInside = false

for (const name of [...NEED_SPACE, 'renameSync', 'ftruncateSync', 'unlinkSync', 'rmSync', 'rmdirSync', 'chmodSync']) {
  const real = fs[name]
  fs[name] = (...args) => {
    if (isInside || String(args[0]).includes('code-cache')) return real(...args)
    isInside = true
    try {
      calls++
      const isHit =
        calls === Number(FAULT_AT) || (FAULT === 'full' && calls > Number(FAULT_AT) && NEED_SPACE.includes(name))
      if (!isHit) return real(...args)
      writeFileSync(FAULT_MARK, '')
      if (name === 'writeFileSync') real(args[0], Buffer.from(args[1]).subarray(0, args[1].length >> 1))
      if (FAULT === 'kill') process.kill(process.pid, 'SIGKILL')
      throw Object.assign(new Error('ENOSPC: no space left on device'), {code: 'ENOSPC', syscall: name})
    } finally {
      isInside = false
    }
  }
}
