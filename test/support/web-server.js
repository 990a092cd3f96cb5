import {once} from 'node:events'
import {createServer} from 'node:http'
import {onTestFinished} from 'vitest'

/** A server on loopback, for one test. `requests` are those that have reached it. */
export async function serve(handler, create = createServer) {
  const requests = []
  const server = create((request, response) => {
    requests.push(request)
    handler(request, response)
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => {
    server.closeAllConnections()
    server.close()
  })
  const {port} = server.address()
  return {server, port, host: `127.0.0.1:${port}`, origin: `http://127.0.0.1:${port}`, requests}
}

/** A handler that always gives the same answer. */
export const answering =
  (body, headers = {}, status = 200) =>
  (_request, response) =>
    response.writeHead(status, typeof headers === 'string' ? {'content-type': headers} : headers).end(body)
