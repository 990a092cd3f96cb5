/** The bytes of these tools in a request of gptel's. It adds additionalProperties, and is given neither minimum nor default. */
export function sizeAsSent(tools) {
  const sent = tools.map(({name, description, parameters}) => ({
    type: 'function',
    function: {name, description, parameters: {...parameters, additionalProperties: false}},
  }))
  return Buffer.byteLength(
    JSON.stringify(sent, (key, value) => (['minimum', 'default'].includes(key) ? undefined : value)),
  )
}
