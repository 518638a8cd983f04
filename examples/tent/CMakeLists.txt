cmake_minimum_required(VERSION 3.25)
project(tent LANGUAGES CXX)

find_package(Bracket REQUIRED)

bracket_add_plugin(tent_plugin tent.cpp)
bracket_add_plugin_test(tent_plugin test.cpp)
