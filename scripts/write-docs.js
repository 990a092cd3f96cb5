import {writeFile} from 'node:fs/promises'
import generated from '../dist/generated.cjs'

for (const [path, content] of Object.entries(await generated.documents())) {
  await writeFile(new URL(`../${path}`, import.meta.url), content)
}
