import {sandbox as usualSandbox} from '../../support/sandbox.js'

/** A promise is kept by what users run, so each call here starts the built binary. */
export const sandbox = (files) => usualSandbox(files).useBinary()
