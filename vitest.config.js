import {defineConfig} from 'vitest/config'

/** Hardly a test in these files can do without a process, so the quick run does not even load them. */
const WITH_PROCESSES = [
  'test/{compatibility,lisp}/**',
  'test/{docs,install}.test.js',
  'test/contract/{examples,approval}.test.js',
  'test/frontends/{daemon,launcher,mcp,catalogue}/**',
  'test/features/{code,git}/**',
  'test/services/{daemon,emacs}/**',
  'test/commands/{git-*,org,buffers,execute-org-babel-buffer,search-emacs-help,take-screenshot}.test.js',
]

export default defineConfig(({mode}) => ({
  test: {
    include: ['test/**/*.test.js'],
    exclude: ['**/node_modules/**', ...(mode === 'quick' ? WITH_PROCESSES : [])],
    setupFiles: mode === 'quick' ? ['test/support/quick-setup.js'] : [],
    // Calls within a test's own process use its time zone.
    env: {TZ: 'UTC'},
    // The source keeps no state between calls, so a worker loads it once for all of its files.
    isolate: false,
    // Tests mostly wait for the processes that they start.
    maxWorkers: '100%',
    // This only ends a test that hangs. No test asserts a speed.
    testTimeout: 180_000,
  },
}))
