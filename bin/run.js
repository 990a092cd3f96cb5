#!/usr/bin/env node
// CommonJS (see package.json in this folder), because Node's ES module loader slows every start.
require('../dist/launcher.cjs')
