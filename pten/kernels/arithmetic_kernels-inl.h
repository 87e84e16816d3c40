// Each backend includes this once, after its elementwise engine.
#include "pten/infermeta/elementwise.h"

PT_REGISTER_ELEMENTWISE(add, pten::funcs::Add, pten::AllTypes)
PT_REGISTER_ELEMENTWISE(subtract, pten::funcs::Subtract, pten::IntegerTypes, pten::FloatTypes,
                        pten::ComplexTypes)
PT_REGISTER_ELEMENTWISE(multiply, pten::funcs::Multiply, pten::AllTypes)
PT_REGISTER_ELEMENTWISE(divide, pten::funcs::Divide, pten::FloatTypes, pten::ComplexTypes)
PT_REGISTER_ELEMENTWISE(floor, pten::funcs::Floor, pten::IntegerTypes, pten::FloatTypes)
PT_REGISTER_ELEMENTWISE(square, pten::funcs::Square, pten::IntegerTypes, pten::FloatTypes,
                        pten::ComplexTypes)
