// Preloaded into gtools, to play another program at an exact moment. It counts the calls of MEDDLE_CALL in node:fs with
// a path that matches MEDDLE_PATH. Right after each whose number is in MEDDLE_TURNS, the shell runs MEDDLE_COMMAND.
const {execSync} = require('node:child_process')
const fs = require('node:fs')

const {MEDDLE_CALL, MEDDLE_PATH, MEDDLE_TURNS, MEDDLE_COMMAND} = process.env
const real = fs[MEDDLE_CALL]
let calls = 0

fs[MEDDLE_CALL] = (...args) => {
  const result = real(...args)
  const isMatch = args.some((each) => typeof each === 'string' && new RegExp(MEDDLE_PATH).test(each))
  if (isMatch && MEDDLE_TURNS.split(',').includes(String(++calls))) execSync(MEDDLE_COMMAND)
  return result
}
