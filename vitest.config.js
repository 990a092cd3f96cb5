import {defineConfig} from 'vitest/config'

export default defineConfig({
  test: {
    include: ['test/**/*.test.js'],
    // Tests mostly wait for the processes that they start.
    maxWorkers: '100%',
    // This only ends a test that hangs. No test asserts a speed.
    testTimeout: 180_000,
  },
})
