// Writes schemas/ from the zod schemas. Run `npm run build` first.
import { writeFileSync } from 'node:fs';
import { format, resolveConfig } from 'prettier';
import { jsonSchemas } from '../dist/schemas.js';

for (const [name, schema] of Object.entries(jsonSchemas())) {
  const filepath = `schemas/${name}`;
  writeFileSync(filepath, await format(JSON.stringify(schema), { ...(await resolveConfig(filepath)), filepath }));
}
