#!/usr/bin/env node
// Runs gtools from the source, with no build. tsx is kept from looking for a tsconfig.json in the working directory.
import('tsx/esm/api').then(({register}) => {
  register({tsconfig: false})
  return import('../src/frontends/cli/main.ts')
})
