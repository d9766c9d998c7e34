const { sum } = require("./sum.js");
console.log(`hello, ${/[a-z]+/.exec(process.argv[2])[0]}: ${sum(100)}`);
