"use strict";

/** @param {string} title */
function slug(title) {
  const plain = title.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
  return (plain.match(/[a-z0-9]+/g) ?? []).join("-");
}

exports.slug = slug;

// `thermosc --train` runs this file as the main module, and an embedder does not.
if (require.main === module) ["Déjà vu", "A Tale of 2 Cities"].forEach(slug);
