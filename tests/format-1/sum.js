class Total {
  constructor() { this.value = 0; }
  add(number) { this.value += number; }
}
exports.sum = (count) => {
  const total = new Total();
  for (let number = 0; number < count; number++) total.add(number);
  return total.value;
};
