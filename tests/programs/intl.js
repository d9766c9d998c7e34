// The part of Intl that Thermos has.
const words = ["b10", "B2", "a", "Ä", "z", "b2"];
for (const [locale, options] of [[], ["en", { numeric: true }], ["sv"], ["en-US", { sensitivity: "base", caseFirst: "upper" }]]) {
  console.log(words.toSorted(new Intl.Collator(locale, options).compare).join(" "));
}
const collator = Intl.Collator();
console.log(collator.compare === collator.compare, collator instanceof Intl.Collator, String(collator), `${Intl.Collator}`);

const segments = new Intl.Segmenter("en", { granularity: "grapheme" }).segment("e\u0301👍🏽\ud800\r\n");
console.log(JSON.stringify([...segments].map(({ segment, index }) => [segment, index])), [...segments].length);
console.log([-1, 0, 1, 5, 8, 9].map((index) => segments.containing(index)?.index), [...new Intl.Segmenter().segment("")]);

console.log([1234567.891, -0.00004, 10n ** 20n, NaN].map(new Intl.NumberFormat().format));
console.log(Intl.NumberFormat("en-US", { minimumFractionDigits: 2, useGrouping: false }).format(1234.5));
