// Run it through run-source.js. The user's extensions are left out, as the manual must not depend on who writes it.
import {writeFile} from 'node:fs/promises'
import {Catalogue} from '../src/frontends/catalogue/catalogue.ts'
import {generateDocuments} from '../src/frontends/cli/manual/documents.ts'
import {listBuiltInCommands} from '../src/frontends/cli/oclif-config.ts'

const documents = await generateDocuments(new Catalogue(listBuiltInCommands))
for (const [path, content] of Object.entries(documents))
  await writeFile(new URL(`../${path}`, import.meta.url), content)
