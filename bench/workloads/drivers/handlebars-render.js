// Compile templates, and render a page of orders.
import Handlebars from "handlebars";
import { readFileSync } from "fs";
import { report } from "./_report.js";

function main([file]) {
  Handlebars.registerHelper("money", (quantity, cents) => (quantity * cents / 100).toFixed(2));
  Handlebars.registerHelper("is", (left, right) => left === right);
  Handlebars.registerPartial("line", `<tr class="{{#if @first}}first{{/if}}"><td>{{sku}}</td><td>{{title}}</td><td>{{money quantity price}}</td></tr>\n`);
  const page = Handlebars.compile(`{{#each orders}}
<section id="order-{{id}}"{{#unless (is status "paid")}} class="{{status}}"{{/unless}}>
  {{#with customer}}<h2>{{name}} &lt;{{email}}&gt;, {{address.city}}</h2>{{/with}}
  <dl>{{#each payment}}<dt>{{@key}}</dt><dd>{{this}}</dd>{{/each}}</dl>
  <table>
    {{#each items}}
    {{> line}}
    {{/each}}
  </table>
  {{#if note}}<p>{{note}}</p>{{else}}<p>No note on order {{@index}}</p>{{/if}}
</section>
{{/each}}`);
  report("html", page({ orders: JSON.parse(readFileSync(file, "utf8")) }));
}
main(process.argv.slice(2));
