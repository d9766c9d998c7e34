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

const amounts = [0, -0, -0.0004, 0.125, 1.005, 999.5, 1234.5, -999950, 123456789012345680, NaN, -Infinity];
for (const options of [
  { style: "percent" }, { style: "percent", maximumFractionDigits: 1, signDisplay: "exceptZero" },
  { style: "currency", currency: "usd" }, { style: "currency", currency: "JPY" }, { style: "currency", currency: "KWD" },
  { style: "currency", currency: "EUR", maximumFractionDigits: 0 }, { notation: "compact" },
  { notation: "compact", compactDisplay: "long", maximumFractionDigits: 1 }, { maximumSignificantDigits: 2 },
  { minimumSignificantDigits: 4, useGrouping: "min2" }, { minimumIntegerDigits: 4, signDisplay: "always" },
]) console.log(amounts.map((amount) => amount.toLocaleString("en-US", options)).join(" | "));
console.log(JSON.stringify(new Intl.NumberFormat("en", { style: "currency", currency: "GBP" }).formatToParts(-1234.5)));

const [numeric, padded] = ["numeric", "2-digit"], moment = new Date("2021-07-05T04:04:05.678Z");
for (const fields of [
  {}, { month: "long", day: numeric }, { weekday: "long", year: numeric, month: "short", day: padded },
  { year: padded, month: padded }, { hour: padded, minute: padded }, { hour: numeric, hour12: false },
  { weekday: "short", hour: numeric, hourCycle: "h11" }, { minute: numeric, second: numeric, fractionalSecondDigits: 2 },
  { era: "short", year: numeric, timeZoneName: "short" }, { timeZone: "Asia/Kolkata", timeZoneName: "shortOffset" },
  { timeZone: "+01:00", timeZoneName: "longOffset" }, { dateStyle: "full", timeStyle: "full" }, { dateStyle: "short" },
  { timeStyle: "short" }, { dateStyle: "short", hour: numeric }, { month: "tiny" }, { timeZone: "Nowhere" },
]) {
  const options = { timeZone: "America/New_York", ...fields };
  console.log(["toLocaleString", "toLocaleDateString", "toLocaleTimeString"].map((method) => {
    try { return moment[method]("en-US", options); } catch (error) { return String(error); }
  }).join(" | "));
}
const stamp = new Intl.DateTimeFormat("en-US", { timeZone: "utc", month: "long", day: numeric, hour: numeric, minute: numeric });
console.log(stamp.format(0), JSON.stringify([stamp.formatToParts(moment), stamp.resolvedOptions()]));
