// Preloaded into gtools, so that every name resolves to this machine and no test asks a real resolver.
const dns = require('node:dns')

const found = [{address: '127.0.0.1', family: 4}]
dns.lookup = (_name, _options, callback) => process.nextTick(callback, null, found)
dns.promises.lookup = async () => found
