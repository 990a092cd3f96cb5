// In a thread of its own, where the deadline can end it and its logging cannot reach standard output.
import {parentPort, workerData} from 'node:worker_threads'
import {extractText, getDocumentProxy} from 'unpdf'

const document = await getDocumentProxy(workerData as Uint8Array, {verbosity: 0})
parentPort?.postMessage((await extractText(document, {mergePages: false})).text)
