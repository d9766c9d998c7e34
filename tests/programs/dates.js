// Dates in UTC, so that the output does not depend on the machine's zone.
const iso = (date) => (isNaN(date) ? 'invalid' : date.toISOString());

for (const text of [
  '2024', '2024-02', '2024-02-30', '2024-13-01', '2024-02-29T12:30Z', '2024-02-29T24:00:00Z', '2024-02-29T12:30:45.6789+0130',
  '+275760-09-13T00:00:00.000Z', '+275760-09-13T00:00:00.001Z', '-000001-01-01T00:00:00Z', '-000000-01-01T00:00:00Z',
  '2024-02-29 12:30:45 UTC', 'Thu, 29 Feb 2024 12:30:45 GMT', 'Thu Feb 29 2024 12:30:45 GMT-0800 (Pacific Standard Time)',
  'February 29, 2024 1:05 PM EST', '2/29/24 12:00 am GMT+2', '29-Feb-1999 10:00:00.5 Z', '2024/2/9 1:2:3 +05:30', 'Feb 3 UTC',
  '2024-02-29T12:30 UTC', 'nonsense', '', '1 2 3 4', '12:30 UTC', 'Feb 29 2024 25:00 UTC', 'Feb 29 2024 UTC later',
]) console.log(JSON.stringify(text) + ' ' + iso(new Date(text)));

for (const time of [0, -1, 951782400000, -62198755200000, 8.64e15, -8.64e15]) {
  const date = new Date(time);
  console.log([iso(date), date.toUTCString(), date.getUTCDay(), date.toLocaleString('en-US', { timeZone: 'UTC' })].join(' | '));
}

const date = new Date(Date.UTC(99, 11, 31));
date.setUTCMonth(13, 31);
date.setUTCHours(-1, 61);
console.log(iso(date));
const local = new Date(2024, 0, 15, 10, 20, 30);
console.log([local.getDate(), local.getHours(), local.toDateString(), Date.parse(local.toString()) === +local].join());
