// Write orders as XML, validate that, and read it back.
import { XMLBuilder, XMLParser, XMLValidator } from "fast-xml-parser";
import { readFileSync } from "fs";
import { report } from "./_report.js";

function main([file]) {
  const order = JSON.parse(readFileSync(file, "utf8")).map(({ id, status, ...rest }) => ({ "@_id": id, "@_status": status, ...rest }));
  const xml = new XMLBuilder({ ignoreAttributes: false, format: true }).build({ orders: { order } });
  console.log(`valid=${XMLValidator.validate(xml)}`);
  report("xml", xml);
  report("json", JSON.stringify(new XMLParser({ ignoreAttributes: false, parseAttributeValue: true }).parse(xml)));
}
main(process.argv.slice(2));
