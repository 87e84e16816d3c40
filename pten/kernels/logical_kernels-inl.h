// Each backend includes this once, after its elementwise engine.
#include "pten/infermeta/elementwise.h"

PT_REGISTER_ELEMENTWISE(equal, pten::funcs::Equal, pten::AllTypes)
PT_REGISTER_ELEMENTWISE(not_equal, pten::funcs::NotEqual, pten::AllTypes)
PT_REGISTER_ELEMENTWISE(logical_and, pten::funcs::LogicalAnd, pten::AllTypes)
PT_REGISTER_ELEMENTWISE(logical_not, pten::funcs::LogicalNot, pten::AllTypes)
