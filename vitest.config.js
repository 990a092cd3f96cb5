import {defineConfig} from 'vitest/config'
import {BaseSequencer} from 'vitest/node'

/** Hardly a test in these files can do without a process, so the quick run does not even load them. */
const WITH_PROCESSES = [
  'test/{compatibility,lisp}/**',
  'test/{docs,install}.test.js',
  'test/contract/{examples,approval}.test.js',
  'test/frontends/{daemon,launcher,mcp,catalogue}/**',
  'test/features/{code,git}/**',
  'test/services/{daemon,emacs}/**',
  'test/commands/{git-*,org,buffers,execute-org-babel-*,search-emacs-help,take-screenshot}.test.js',
]

/** vitest starts with the largest files. These are small but take long, and would run alone at the end. */
const SLOW = /(ert|examples|transaction|servers|install)\.test\.js$/

class SlowFirst extends BaseSequencer {
  async sort(files) {
    return (await super.sort(files)).toSorted((a, b) => SLOW.test(b.moduleId) - SLOW.test(a.moduleId))
  }
}

export default defineConfig(({mode}) => ({
  test: {
    include: ['test/**/*.test.js'],
    exclude: ['**/node_modules/**', ...(mode === 'quick' ? WITH_PROCESSES : [])],
    globalSetup: ['test/support/global-setup.js'],
    setupFiles: mode === 'quick' ? ['test/support/quick-setup.js'] : [],
    // Calls within a test's own process use its time zone.
    env: {TZ: 'UTC'},
    // The source keeps no state between calls, so a worker loads it once for all of its files.
    isolate: false,
    // Tests mostly wait for the processes that they start.
    maxWorkers: '100%',
    sequence: {sequencer: SlowFirst},
    // This only ends a test that hangs. No test asserts a speed.
    testTimeout: 180_000,
  },
}))
