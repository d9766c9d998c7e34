// The part of `Intl` that command-line tools use to sort and to measure text.
"use strict";
const { absent } = require("internal:absent");
const { graphemeLengths } = require("internal:native/engine");

/** @param {string | string[]} [locales] @param {Intl.CollatorOptions} [options] */
function Collator(locales, options) {
  const compare = (/** @type {unknown} */ a, /** @type {unknown} */ b) =>
    `${a}`.localeCompare(`${b}`, locales, options);
  return Object.assign(Object.create(Collator.prototype), { compare });
}

class Segmenter {
  /** @param {unknown} _ @param {Intl.SegmenterOptions} [options] */
  constructor(_, { granularity = "grapheme" } = {}) {
    if (granularity !== "grapheme") throw require("internal:errors").missing(`Intl.Segmenter by ${granularity}`);
  }
  /** @param {unknown} text */
  segment(text) {
    const input = `${text}`;
    function* segments() {
      let index = 0;
      for (const length of graphemeLengths(input)) {
        yield { segment: input.slice(index, index + length), index, input };
        index += length;
      }
    }
    const containing = (at = 0) => segments().find(({ segment, index }) => index <= at && at < index + segment.length);
    return { [Symbol.iterator]: segments, containing };
  }
}

const OTHERS = "DateTimeFormat DisplayNames ListFormat Locale NumberFormat PluralRules RelativeTimeFormat";
module.exports = { Collator, Segmenter, ...absent("Intl.", OTHERS) };
