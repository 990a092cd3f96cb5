// Real keys and certificates. The keys are made anew for each run, so that the repository holds none.
import {generateKeyPairSync} from 'node:crypto'
import {rootCertificates} from 'node:tls'

export const [CERTIFICATE, OTHER_CERTIFICATE] = rootCertificates.map((certificate) => `${certificate}\n`)

export const makeKeys = (type, options) =>
  generateKeyPairSync(type, {
    publicKeyEncoding: {type: 'spki', format: 'pem'},
    privateKeyEncoding: {type: 'pkcs8', format: 'pem'},
    ...options,
  })

export const {publicKey: PUBLIC_KEY, privateKey: KEY} = makeKeys('ec', {namedCurve: 'P-256'})

/** A line of the key that no answer may hold. */
export const KEY_LINE = KEY.split('\n')[2]
