// An array is iterated with no iterator object, which must still be there for a `return` that appears meanwhile.
function first(array, during) {
  for (const element of array) return during(), element;
}
for (let turn = 0; turn < 300; turn++) first([1, 2], () => {});
first([1, 2, 3], () => {
  Object.getPrototypeOf([].values()).return = function () {
    console.log("closed before", this.next().value);
    return {};
  };
});
