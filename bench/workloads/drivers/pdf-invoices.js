// Write a PDF with an invoice on each page, and open it again.
import { PDFDocument, StandardFonts, rgb } from "pdf-lib";
import { readFileSync } from "fs";
import { report } from "./_report.js";

async function main([file, count]) {
  const pdf = await PDFDocument.create({ updateMetadata: false });
  const [plain, bold] = await Promise.all([StandardFonts.Helvetica, StandardFonts.HelveticaBold].map((name) => pdf.embedFont(name)));
  for (const order of JSON.parse(readFileSync(file, "utf8")).slice(0, Number(count))) {
    const page = pdf.addPage();
    page.drawText(`Invoice ${order.id}`, { x: 50, y: 780, size: 20, font: bold });
    page.drawText(`${order.customer.email}\n${order.placed}`, { x: 50, y: 750, size: 10, lineHeight: 13, font: plain });
    order.items.forEach((item, row) => {
      const y = 690 - 22 * row, amount = (item.quantity * item.price / 100).toFixed(2);
      page.drawRectangle({ x: 45, y: y - 6, width: 500, height: 20, color: rgb(0.93, 0.93, row % 2 ? 0.93 : 1) });
      page.drawText(`${item.quantity} x ${item.title} (${item.sku})`, { x: 50, y, size: 11, font: plain });
      page.drawText(amount, { x: 540 - bold.widthOfTextAtSize(amount, 11), y, size: 11, font: bold });
    });
  }
  const encoded = await pdf.saveAsBase64();
  console.log(`pages=${(await PDFDocument.load(encoded, { updateMetadata: false })).getPageCount()}`);
  report("pdf", encoded);
}
main(process.argv.slice(2));
