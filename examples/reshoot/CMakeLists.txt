cmake_minimum_required(VERSION 3.25)
project(reshoot LANGUAGES CXX)

find_package(Bracket REQUIRED)

bracket_add_plugin(reshoot_plugin reshoot.cpp)
bracket_add_plugin_test(reshoot_plugin test.cpp)
